/** Private PostgreSQL servers for tests, and load on them. Imports the JDBC driver and nothing of Lockstep. */
@NullMarked
package dev.lockstep.testing;

import org.jspecify.annotations.NullMarked;
