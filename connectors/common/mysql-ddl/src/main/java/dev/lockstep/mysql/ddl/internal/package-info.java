/**
 * How MySQL and MariaDB write statements and table definitions. The live source, files, topics and flows all need it.
 * Imports no driver.
 */
@NullMarked
package dev.lockstep.mysql.ddl.internal;

import org.jspecify.annotations.NullMarked;
