"""Writes one invoice for each order, in a transaction."""

import os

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
    # Without a timeout, this can wait for ever after a lost connection.
    producer.send_offsets_to_transaction([position], consumer.consumer_group_metadata(), 30)
    producer.commit_transaction()
