/**
 * What the live database sources share: an embedded Debezium with its settings, and the pacing of a run. Imports
 * delta-format and Debezium's engine, but no connector and no driver.
 */
@NullMarked
package dev.lockstep.debezium.engine.internal;

import org.jspecify.annotations.NullMarked;
