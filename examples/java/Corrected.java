import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes an invoice for each order. */
public class Corrected {
  public static void main(String[] args) throws Exception {
    String brokers = System.getenv("KAFKA_BROKERS");
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", brokers, "group.id", "billing", "auto.offset.reset", "earliest", "enable.auto.commit", false);
    var producer = new KafkaProducer<>(Map.of("bootstrap.servers", brokers), new StringSerializer(), new StringSerializer());
    var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    consumer.subscribe(List.of("orders"));
    while (true) {
      var orders = consumer.poll(Duration.ofSeconds(1));
      if (orders.isEmpty()) continue;
      for (var order : orders) producer.send(new ProducerRecord<>("invoices", order.key(), order.value())).get();
      consumer.commitSync();
    }
  }
}
