/** The binary log as whole transactions. It knows no table's definition. */
@NullMarked
package dev.lockstep.mysql.source.internal.log;

import org.jspecify.annotations.NullMarked;
