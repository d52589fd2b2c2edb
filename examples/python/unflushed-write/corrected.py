"""Writes an invoice for each order, in batches. Offsets are committed every 5 s, as by default."""

import os

from confluent_kafka import Consumer, KafkaException, Producer

cluster = {"bootstrap.servers": os.environ["KAFKA_BROKERS"]}
producer = Producer({**cluster, "enable.idempotence": True, "linger.ms": 10_000})
consumer = Consumer({**cluster, "group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.offset.store": False})


def check(error, _invoice):
    if error:
        raise KafkaException(error)


consumer.subscribe(["orders"])

while True:
    order = consumer.poll(1)
    if order is None or order.error():
        continue
    producer.produce("invoices", key=order.key(), value=order.value(), on_delivery=check)
    producer.flush()
    consumer.store_offsets(order)
