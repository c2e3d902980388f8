/**
 * Puts Debezium's transactions together again from its topics.
 *
 * <p>{@code DebeziumTopics} is the way in, and a {@code TopicsRun} is one run. It finds the {@code ConnectorTopics}
 * and reads each partition into a {@code PartitionBuffer}. A {@code LeadingSnapshot} takes the rows with which the
 * partitions start. An {@code EventGrouping} then picks events from the buffers in commit order, and each commit
 * carries a {@code TopicsPosition}.
 */
@NullMarked
package dev.lockstep.kafka.source.internal;

import org.jspecify.annotations.NullMarked;
