/**
 * Private PostgreSQL and MySQL servers for tests, and load on them. Imports the JDBC drivers and nothing of Lockstep.
 */
@NullMarked
package dev.lockstep.testing;

import org.jspecify.annotations.NullMarked;
