/** What the Kafka source, the sink and the consumer library share: a login with credentials from code. */
@NullMarked
package dev.lockstep.kafka.consumer.internal;

import org.jspecify.annotations.NullMarked;
