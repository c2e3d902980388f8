/** The trials' way through Kafka: an input as Debezium's topics, and the engines that read those and publish others. */
@NullMarked
package dev.lockstep.benchmarks.topics;

import org.jspecify.annotations.NullMarked;
