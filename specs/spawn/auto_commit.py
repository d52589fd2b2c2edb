"""Copies orders to invoices with librdkafka's defaults, which commit every 5 s whatever the app has been handed."""

import argparse
import os
import time

from confluent_kafka import Consumer, Producer

parser = argparse.ArgumentParser()
parser.add_argument("--protocol", default="classic")
parser.add_argument("--first-poll-after", type=float, default=0, help="seconds")
parser.add_argument("--work", type=float, default=0, help="seconds for each order")
parser.add_argument("--linger", type=int, help="milliseconds for which a write waits, unflushed")
parser.add_argument("--store-after", action="store_true", help="let an order be committed only once it is written")
parser.add_argument("--never-commit", action="store_true")
flags = parser.parse_args()

cluster = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
producer = Producer({**cluster, "linger.ms": flags.linger or 5})
consumer = Consumer(
    {
        **cluster,
        "group.id": "billing",
        "group.protocol": flags.protocol,
        "auto.offset.reset": "earliest",
        "enable.auto.commit": not flags.never_commit,
        "enable.auto.offset.store": not flags.store_after,
    }
)
consumer.subscribe(["orders"])
time.sleep(flags.first_poll_after)
while True:
    order = consumer.poll(0.1)
    if order is None or order.error():
        continue
    time.sleep(flags.work)
    producer.produce("invoices", key=order.key(), value=order.value())
    if flags.store_after:
        producer.flush()
        consumer.store_offsets(order)
