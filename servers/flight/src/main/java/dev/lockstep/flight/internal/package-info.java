/**
 * The Flight SQL server, on gRPC. Each stream has a thread, which fills a batch only when its client has room for one.
 */
@NullMarked
package dev.lockstep.flight.internal;

import org.jspecify.annotations.NullMarked;
