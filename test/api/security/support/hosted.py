"""Sends a record to each service with each client, which is told nothing about whom to trust."""
import asyncio
import json
import ssl
import sys
import time

import aiokafka
import confluent_kafka
import kafka

services = json.loads(sys.argv[1])


def with_librdkafka(service, **extra):
    settings = {
        "bootstrap.servers": service["address"],
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": service["mechanism"],
    }
    if "token" in service:
        settings["oauth_cb"] = lambda _: (service["token"], time.time() + 900)
    else:
        settings.update({"sasl.username": service["username"], "sasl.password": service["password"]})
    producer = confluent_kafka.Producer({**settings, **extra})
    producer.produce("orders", b"librdkafka")
    assert producer.flush(20) == 0


def python_settings(service):
    return {
        "bootstrap_servers": service["address"],
        "security_protocol": "SASL_SSL",
        "sasl_mechanism": service["mechanism"],
        "sasl_plain_username": service["username"],
        "sasl_plain_password": service["password"],
    }


async def with_aiokafka(service):
    async with aiokafka.AIOKafkaProducer(**python_settings(service), ssl_context=ssl.create_default_context()) as producer:
        await producer.send_and_wait("orders", b"aiokafka")


for service in services:
    with_librdkafka(service)
    if "token" not in service:
        producer = kafka.KafkaProducer(**python_settings(service))
        producer.send("orders", b"kafka-python").get(20)
        producer.close()
        asyncio.run(with_aiokafka(service))
for authorities in [sys.argv[2], "/etc/ssl/certs"]:
    with_librdkafka(services[0], **{"ssl.ca.location": authorities})
