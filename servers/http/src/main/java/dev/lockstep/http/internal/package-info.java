/**
 * The HTTP server, on Jetty, with one class for each path. No request takes the engine's lock or holds anything that the
 * engine waits for: rows and deltas come from the revision files, and figures from the monitor's last sample.
 */
@NullMarked
package dev.lockstep.http.internal;

import org.jspecify.annotations.NullMarked;
