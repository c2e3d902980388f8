/** Reads whole, verified revisions from the topics of a Kafka sink. Imports delta-format, spi and Kafka's client. */
@NullMarked
package dev.lockstep.kafka.consumer;

import org.jspecify.annotations.NullMarked;
