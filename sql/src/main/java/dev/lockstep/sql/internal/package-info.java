/**
 * Turns SQL text into tables and plans. A view goes through {@code syntax}, {@code parser} and {@code binder}, and
 * then {@code key} and {@code rewrite}. This module may import delta-format, spi, expressions, plan and mysql-ddl, and
 * no storage.
 */
@NullMarked
package dev.lockstep.sql.internal;

import org.jspecify.annotations.NullMarked;
