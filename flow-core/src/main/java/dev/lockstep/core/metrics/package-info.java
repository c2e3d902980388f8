/**
 * An engine's metrics for Micrometer. A program that uses this package brings {@code io.micrometer:micrometer-core} 1.15 or
 * later itself.
 */
@NullMarked
package dev.lockstep.core.metrics;

import org.jspecify.annotations.NullMarked;
