/** Keeps a PostgreSQL table for each view. It imports only delta-format and the JDBC driver. */
@NullMarked
package dev.lockstep.jdbc;

import org.jspecify.annotations.NullMarked;
