/**
 * Checks that a sink delivers exactly once. Start at {@link dev.lockstep.kit.sink.SinkKit}. It imports only the public API,
 * and JUnit's.
 */
@NullMarked
package dev.lockstep.kit.sink;

import org.jspecify.annotations.NullMarked;
