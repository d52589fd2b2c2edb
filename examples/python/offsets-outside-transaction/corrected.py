"""Writes one invoice for each order, in a transaction."""

import os
import threading

from confluent_kafka import Consumer, Producer, TopicPartition

cluster = {"bootstrap.servers": os.environ["KAFKA_BROKERS"]}
producer = Producer({**cluster, "transactional.id": "billing"})
consumer = Consumer({**cluster, "group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False})
# An error ends the program. The next start aborts the transaction, and goes on from what was committed.
producer.init_transactions()
consumer.subscribe(["orders"])

while True:
    order = consumer.poll(1)
    if order is None or order.error():
        continue
    producer.begin_transaction()
    producer.produce("invoices", key=order.key(), value=order.value())
    position = TopicPartition(order.topic(), order.partition(), order.offset() + 1)
    # After a lost connection librdkafka may never return from this, whatever its timeout.
    watchdog = threading.Timer(20, os._exit, [1])
    watchdog.start()
    producer.send_offsets_to_transaction([position], consumer.consumer_group_metadata())
    watchdog.cancel()
    producer.commit_transaction()
