/** Publishes views to Kafka topics. Imports delta-format, spi, the wire format of kafka-consumer, and Kafka's client. */
@NullMarked
package dev.lockstep.kafka;

import org.jspecify.annotations.NullMarked;
