/**
 * Samples a running engine at a steady pace, and defines its metrics. The HTTP server and the Micrometer binder read these
 * samples, so that no request or scrape waits for the engine's lock.
 */
@NullMarked
package dev.lockstep.core.internal.metrics;

import org.jspecify.annotations.NullMarked;
