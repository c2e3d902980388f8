/**
 * The test kit for sources. Implement a {@link dev.lockstep.kit.source.SourceFixture} for your system, and give it to {@link
 * dev.lockstep.kit.source.SourceKit}.
 */
@NullMarked
package dev.lockstep.kit.source;

import org.jspecify.annotations.NullMarked;
