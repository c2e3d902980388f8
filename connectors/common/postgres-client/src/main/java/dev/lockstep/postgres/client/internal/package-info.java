/**
 * How the PostgreSQL source and sink reach a server: its address, TLS, and the connection. Imports spi, delta-format and
 * the JDBC driver.
 */
@NullMarked
package dev.lockstep.postgres.client.internal;

import org.jspecify.annotations.NullMarked;
