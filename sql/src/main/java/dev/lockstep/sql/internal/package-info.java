/**
 * SQL text to tables and plans. A view's way is {@code syntax}, {@code parser}, {@code binder}, then {@code key} and
 * {@code rewrite}. Imports delta-format, and the plans and expressions of the operators.
 */
@NullMarked
package dev.lockstep.sql.internal;

import org.jspecify.annotations.NullMarked;
