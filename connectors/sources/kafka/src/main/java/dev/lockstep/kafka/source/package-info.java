/** Debezium's Kafka topics as an engine's source. Imports debezium-json, delta-format and kafka-clients. */
@NullMarked
package dev.lockstep.kafka.source;

import org.jspecify.annotations.NullMarked;
