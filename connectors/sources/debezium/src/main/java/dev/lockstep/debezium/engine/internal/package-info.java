/**
 * An embedded Debezium that streams from a given position, and the checks on the properties that a user gives it. Imports
 * database-source and Debezium's engine, but no connector and no driver.
 */
@NullMarked
package dev.lockstep.debezium.engine.internal;

import org.jspecify.annotations.NullMarked;
