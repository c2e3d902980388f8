/**
 * How MySQL and MariaDB write table definitions, kept here because their source and the reader of flows both need it.
 * Imports no driver.
 */
@NullMarked
package dev.lockstep.format.internal.mysql;

import org.jspecify.annotations.NullMarked;
