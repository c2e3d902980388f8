/** Keeps a PostgreSQL table for each view. Imports delta-format, spi, postgres-client and the JDBC driver. */
@NullMarked
package dev.lockstep.jdbc;

import org.jspecify.annotations.NullMarked;
