"""What Kafka's client is told for each form of URL. Its mock cluster has no TLS or login to try them on."""

import pytest

from rowcast.adapters.targets.kafka.publisher import KafkaPublisher, client_configuration

LOGIN = {"sasl.mechanism": "PLAIN", "sasl.username": "me", "sasl.password": "p@ss"}
SERVERS = "127.0.0.1:1,127.0.0.1:2"


@pytest.mark.parametrize(
    ("url", "protocol", "login"),
    [
        ("kafka://{}", "plaintext", {}),
        ("kafkas://{}", "ssl", {}),
        ("kafka://me:p%40ss@{}", "sasl_plaintext", LOGIN),
        ("kafkas://me:p%40ss@{}", "sasl_ssl", LOGIN),
        (
            "kafkas://me:p%40ss@{}?sasl.mechanism=SCRAM-SHA-512",
            "sasl_ssl",
            LOGIN | {"sasl.mechanism": "SCRAM-SHA-512"},
        ),
        ("kafkas://{}?sasl.mechanism=PLAIN&sasl.username=me&sasl.password=p%40ss", "sasl_ssl", LOGIN),
        ("kafka://me:p%40ss@{}?security.protocol=SASL_SSL&ssl.ca.location=probe", "SASL_SSL", LOGIN),
    ],
)
def test_a_url_gives_the_protocol_and_the_login(url, protocol, login):
    url = url.format(SERVERS)
    given = client_configuration(url, 1)
    assert (given["security.protocol"], given["bootstrap.servers"]) == (protocol, SERVERS)
    assert {name: value for name, value in given.items() if name.startswith("sasl.")} == login
    # This has the client itself check the settings.
    KafkaPublisher(url, 1)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("kafka://me:hunter2@{}?ssl.ca.location=probe", "Use kafkas://"),
        ("kafkas://me:hunter2@{}?security.protocol=sasl_plaintext", "Use kafkas://"),
        ("kafkas://:hunter2@{}", "user:password@"),
        ("kafkas://hunter2@{}", "user:password@"),
        ("kafka://{}?error_cb=hunter2", "refuses one of its options"),
    ],
)
def test_a_url_that_would_not_do_what_it_says_is_refused(url, words):
    with pytest.raises(ValueError, match=words) as refusal:
        KafkaPublisher(url.format(SERVERS), 1)
    assert "hunter2" not in str(refusal.value)
