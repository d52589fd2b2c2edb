import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.*;
import org.apache.kafka.common.utils.*;

/** Answers each line of its input with what Kafka's own classes make of it, as a line of JSON. */
public class Echo {
    static final List<String> PACKAGES = List.of(
        "common.message", "common.metadata", "coordinator.group.generated", "coordinator.transaction.generated",
        "coordinator.share.generated");
    static final Map<String, Class<?>> CLASSES = new HashMap<>();

    public static void main(String[] args) throws Exception {
        var json = new ObjectMapper();
        var input = new BufferedReader(new InputStreamReader(System.in));
        var output = new PrintStream(new BufferedOutputStream(System.out), false, "UTF-8");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ", -1);
            Object answer;
            try {
                answer = words[0].equals("message")
                    ? message(words[1], Short.parseShort(words[2]), ByteBuffer.wrap(decode(words[3])))
                    : compression(Compression.of(words[1]).build(), ByteBuffer.wrap(decode(words[2])));
            } catch (Exception e) {
                answer = Map.of("error", e + " " + e.getCause());
            }
            output.println(json.writeValueAsString(answer));
        }
        output.flush();
    }

    static Object message(String name, short version, ByteBuffer bytes) throws Exception {
        Class<?> type = CLASSES.computeIfAbsent(name, Echo::classOf);
        var message = (Message) type.getConstructor().newInstance();
        byte[] defaults = encode(message, version);
        message.read(new ByteBufferAccessor(bytes), version);
        var fields = (JsonNode) Class.forName(type.getName() + "JsonConverter")
            .getMethod("write", type, short.class, boolean.class)
            .invoke(null, message, version, false);
        return Map.of("bytes", encode(message, version), "fields", fields, "defaults", defaults);
    }

    static Object compression(Compression compression, ByteBuffer bytes) throws IOException {
        byte[] inflated = compression.wrapForInput(bytes, (byte) 2, BufferSupplier.NO_CACHING).readAllBytes();
        var deflated = new ByteBufferOutputStream(1024);
        try (OutputStream stream = compression.wrapForOutput(deflated, (byte) 2)) {
            stream.write(inflated);
        }
        return Map.of("inflated", inflated, "deflated", Utils.toArray(deflated.buffer().flip()));
    }

    static Class<?> classOf(String name) {
        for (String suffix : List.of("Data", "")) {
            for (String within : PACKAGES) {
                try {
                    return Class.forName("org.apache.kafka." + within + "." + name + suffix);
                } catch (ClassNotFoundException e) {
                    // It is in another package.
                }
            }
        }
        throw new IllegalArgumentException("Kafka has no message " + name);
    }

    static byte[] encode(Message message, short version) {
        return Utils.toArray(MessageUtil.toByteBufferAccessor(message, version).buffer());
    }

    static byte[] decode(String base64) {
        return Base64.getDecoder().decode(base64);
    }
}
