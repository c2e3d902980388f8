/**
 * Debezium's Kafka topics as a source. This module imports {@code debezium-json}, what that imports, the Kafka consumer
 * library, and kafka-clients 3.9 or later.
 */
@NullMarked
package dev.lockstep.kafka.source;

import org.jspecify.annotations.NullMarked;
