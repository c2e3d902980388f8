package dev.lockstep.sql.internal.parser;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Term;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.WithItem;

/** Has JSqlParser read the outline of a query, and turns its tree into ours. */
public final class QueryParser {
    private final Outline outline;
    private final TermReader terms;

    private QueryParser(Outline outline) {
        this.outline = outline;
        this.terms = new TermReader(outline);
    }

    /** Reads a query that runs to the end of its statement. */
    public static QuerySyntax parse(Tokens tokens) {
        Location start = tokens.location();
        Outline outline = OutlineWriter.write(tokens);
        QuerySyntax query = new QueryParser(outline).query(structureOf(outline), start);
        outline.requireAllRead();
        return query;
    }

    private static Select structureOf(Outline outline) {
        // JSqlParser's usual entry points start a thread to time the parse. An outline's limits make that needless.
        CCJSqlParser parser = CCJSqlParserUtil.newParser(outline.text());
        Supplier<LockstepException> stuck =
                () -> outline.origin(parser.getToken(1).beginLine).unexpected();
        try {
            Select select = parser.Select();
            if (parser.getToken(1).kind != CCJSqlParserConstants.EOF) {
                throw stuck.get();
            }
            return select;
        } catch (ParseException e) {
            throw stuck.get();
        }
    }

    QuerySyntax query(Select select, Location near) {
        Location location = outline.locate(select, near);
        List<WithItem<?>> with = select.getWithItemsList();
        if (with == null || with.isEmpty()) {
            return body(select, location);
        }
        return new QuerySyntax.With(
                with.stream().map(item -> definition(item, location)).toList(), body(select, location), location);
    }

    private QuerySyntax.Definition definition(WithItem<?> item, Location near) {
        Name name = outline.name(item.getAliasName(), near);
        List<Name> columns = item.getWithItemList() == null
                ? List.of()
                : item.getWithItemList().stream()
                        .map(column -> outline.name(column.toString(), name.location()))
                        .toList();
        return new QuerySyntax.Definition(name, columns, query(item.getSelect(), name.location()));
    }

    private QuerySyntax body(Select select, Location location) {
        if (select instanceof PlainSelect plain) {
            return select(plain, location);
        } else if (select instanceof ParenthesedSelect parenthesed) {
            return query(parenthesed.getSelect(), location);
        } else if (select instanceof SetOperationList union) {
            return new QuerySyntax.UnionAll(
                    union.getSelects().stream()
                            .map(branch -> query(branch, location))
                            .toList(),
                    location);
        }
        throw Outline.syntaxError(location);
    }

    private QuerySyntax select(PlainSelect select, Location location) {
        return new QuerySyntax.Select(
                select.getDistinct() != null,
                select.getSelectItems().stream()
                        .map(item -> item(item, location))
                        .toList(),
                select.getFromItem() == null
                        ? List.of()
                        : new FromReader(outline, this).list(select.getFromItem(), select.getJoins(), location),
                terms.optional(select.getWhere(), location),
                select.getGroupBy() == null ? List.of() : groupBy(select, location),
                terms.optional(select.getHaving(), location),
                location);
    }

    private QuerySyntax.Item item(SelectItem<?> item, Location near) {
        Term term = terms.term(item.getExpression(), near);
        Optional<Alias> alias = Optional.ofNullable(item.getAlias());
        return new QuerySyntax.Item(term, alias.map(present -> outline.name(present.getName(), term.location())));
    }

    private List<Term> groupBy(PlainSelect select, Location near) {
        ExpressionList<?> written = select.getGroupBy().getGroupByExpressionList();
        List<Term> groups = terms.terms(written, near);
        return groups.isEmpty() ? List.of(new Term.Row(List.of(), near)) : groups;
    }
}
