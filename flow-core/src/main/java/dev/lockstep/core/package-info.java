/**
 * Lockstep inside your own program. Start at {@link dev.lockstep.core.FlowEngine}, or at {@link dev.lockstep.core.StoreClient}
 * for a store that another process runs. It never ends the process and sets up no logging.
 *
 * <p>The module imports the SQL planner, the operators, the storage, the revision files and the SPI, and no connector or server.
 */
@NullMarked
package dev.lockstep.core;

import org.jspecify.annotations.NullMarked;
