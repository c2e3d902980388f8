/** Connections to the server, positions in its log, and its time zone and collations. */
@NullMarked
package dev.lockstep.postgres.source.internal.server;

import org.jspecify.annotations.NullMarked;
