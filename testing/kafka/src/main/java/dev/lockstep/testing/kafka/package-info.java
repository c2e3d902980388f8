/** Private Kafka brokers for tests. Imports nothing of Lockstep. */
@NullMarked
package dev.lockstep.testing.kafka;

import org.jspecify.annotations.NullMarked;
