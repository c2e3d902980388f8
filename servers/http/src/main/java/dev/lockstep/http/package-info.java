/**
 * Serves an engine over HTTP: see {@link dev.lockstep.http.HttpServer}. The module imports the engine, the revision files and
 * the rules of access.
 */
@NullMarked
package dev.lockstep.http;

import org.jspecify.annotations.NullMarked;
