/**
 * Puts Debezium's transactions together again from its topics.
 *
 * <p>{@link dev.lockstep.kafka.source.internal.DebeziumTopics} is the way in, and a {@code Follower} is one run. It asks
 * the {@code Cluster} for the {@code Layout} of the topics and reads each partition into a {@code Lane}. The {@code
 * LeadingSnapshot} takes the rows at the lanes' start. A {@code Grouping} then picks events from them in commit order,
 * and each commit carries a {@code TopicsPosition}.
 */
@NullMarked
package dev.lockstep.kafka.source.internal;

import org.jspecify.annotations.NullMarked;
