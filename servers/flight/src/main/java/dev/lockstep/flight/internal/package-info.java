/**
 * The Arrow Flight SQL server of a running engine. Each stream has a thread, which fills a batch only when its client has
 * room for one. Imports the engine's queries, the revision files and the rules of access.
 */
@NullMarked
package dev.lockstep.flight.internal;

import org.jspecify.annotations.NullMarked;
