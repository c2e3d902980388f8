/**
 * The contract of a sink, which sends every view of an engine to a destination exactly once. A {@link
 * dev.lockstep.spi.sink.SinkConnector} names a destination and connects to it, and a {@link dev.lockstep.spi.sink.Sink} is
 * one connection. Start at the latter, which states the rules.
 */
@NullMarked
package dev.lockstep.spi.sink;

import org.jspecify.annotations.NullMarked;
