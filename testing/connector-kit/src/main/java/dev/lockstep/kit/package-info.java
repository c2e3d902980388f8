/**
 * Tests that check a connector's exactly-once contract against the real engine, for use in your own JUnit 5 tests. Start at
 * {@link dev.lockstep.kit.source.SourceKit}, or at its twin for sinks. This module imports the SPI and the engine, and no
 * connector.
 */
@NullMarked
package dev.lockstep.kit;

import org.jspecify.annotations.NullMarked;
