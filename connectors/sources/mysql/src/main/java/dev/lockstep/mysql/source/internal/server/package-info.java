/** Connections to the server, places in its binary log, and what it must offer. */
@NullMarked
package dev.lockstep.mysql.source.internal.server;

import org.jspecify.annotations.NullMarked;
