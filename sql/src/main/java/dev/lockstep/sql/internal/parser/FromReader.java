package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.sql.internal.syntax.FromItem;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.TableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds the tree of a FROM clause from JSqlParser's flat list of joins. A comma binds loosest, and each ON closes
 * the nearest JOIN that still lacks one, as in {@code a JOIN b JOIN c ON b.x = c.x ON a.y = b.y}.
 */
record FromReader(Outline outline, QueryParser queries) {
    private static final int MAX_JOINS = 100;

    List<FromItem> list(net.sf.jsqlparser.statement.select.FromItem first, @Nullable List<Join> joins, Location near) {
        Deque<FromItem> items = new ArrayDeque<>(List.of(item(first, near)));
        Deque<Join> unclosed = new ArrayDeque<>();
        List<Join> rest = joins == null ? List.of() : joins;
        near.checkLimit("joins in one FROM", rest.size(), MAX_JOINS);
        for (Join join : rest) {
            if (join.isSimple()) {
                requireNone(unclosed, items);
            } else {
                unclosed.addLast(join);
            }
            items.addLast(item(join.getFromItem(), items.getLast().location()));
            Location location = items.getLast().location();
            if (join.isCross()) {
                close(unclosed, items, Optional.empty(), List.of());
            }
            for (Expression on : join.getOnExpressions()) {
                if (on instanceof Column column
                        && outline.piece(column.getColumnName(), location) instanceof Piece.Using using) {
                    close(unclosed, items, Optional.empty(), using.columns());
                } else {
                    close(unclosed, items, Optional.of(new TermReader(outline).term(on, location)), List.of());
                }
            }
        }
        requireNone(unclosed, items);
        return List.copyOf(items);
    }

    private static void close(Deque<Join> unclosed, Deque<FromItem> items, Optional<Term> on, List<Name> using) {
        FromItem right = items.removeLast();
        Join join = unclosed.pollLast();
        if (join == null) {
            throw right.location().error(ErrorCode.SQL_SYNTAX, "this item's ON or USING belongs to no JOIN");
        }
        boolean keepsLeft = join.isLeft() || join.isFull();
        boolean keepsRight = join.isRight() || join.isFull();
        if (join.isOuter() && !keepsLeft && !keepsRight) {
            throw right.location().error(ErrorCode.SQL_SYNTAX, "OUTER JOIN needs LEFT, RIGHT or FULL");
        }
        items.addLast(
                new FromItem.Joined(keepsLeft, keepsRight, items.removeLast(), right, on, using, right.location()));
    }

    private static void requireNone(Deque<Join> unclosed, Deque<FromItem> items) {
        if (!unclosed.isEmpty()) {
            throw items.getLast().location().error(ErrorCode.SQL_SYNTAX, "JOIN needs ON or USING");
        }
    }

    private FromItem item(net.sf.jsqlparser.statement.select.FromItem item, Location near) {
        FromItem plain = withoutAlias(item, outline.locate(item, near));
        Alias alias = item.getAlias();
        if (alias == null) {
            return plain;
        }
        Name name = outline.name(alias.getName(), plain.location());
        List<Name> columns = alias.getAliasColumns() == null
                ? List.of()
                : alias.getAliasColumns().stream()
                        .map(column -> outline.name(column.name, name.location()))
                        .toList();
        return new FromItem.Aliased(plain, name, columns, plain.location());
    }

    private FromItem withoutAlias(net.sf.jsqlparser.statement.select.FromItem item, Location location) {
        if (item instanceof Table table) {
            return named(outline.path(table.getFullyQualifiedName(), location));
        } else if (item instanceof ParenthesedSelect subquery) {
            return new FromItem.Subquery(queries.query(subquery, location), location);
        } else if (item instanceof ParenthesedFromItem group) {
            List<FromItem> inner = list(group.getFromItem(), group.getJoins(), location);
            if (inner.size() == 1
                    && (inner.get(0) instanceof FromItem.Joined || inner.get(0) instanceof FromItem.Subquery)) {
                return inner.get(0);
            }
        }
        throw item instanceof TableFunction
                ? location.unsupported("a function in FROM")
                : Outline.syntaxError(location);
    }

    private static FromItem named(List<Name> path) {
        Name first = path.get(0);
        return switch (path.size()) {
            case 1 -> new FromItem.Named(RelationName.of(first.text()), first.location());
            case 2 ->
                new FromItem.Named(new RelationName(first.text(), path.get(1).text()), first.location());
            default -> throw first.location().unsupported("a database in a table's name");
        };
    }
}
