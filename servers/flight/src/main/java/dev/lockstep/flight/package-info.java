/**
 * Serves an engine over Arrow Flight SQL: see {@link dev.lockstep.flight.FlightSqlServer}. The module imports the engine's
 * queries, the revision files and the rules of access.
 */
@NullMarked
package dev.lockstep.flight;

import org.jspecify.annotations.NullMarked;
