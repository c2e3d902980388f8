/** MySQL and MariaDB as a source. */
@NullMarked
package dev.lockstep.debezium.mysql;

import org.jspecify.annotations.NullMarked;
