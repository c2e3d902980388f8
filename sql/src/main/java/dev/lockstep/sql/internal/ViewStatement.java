package dev.lockstep.sql.internal;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.plan.internal.PassThrough;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.sql.internal.binder.BoundView;
import dev.lockstep.sql.internal.binder.call.StatementFunctions;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.key.KeyInference;
import dev.lockstep.sql.internal.parser.QueryParser;
import dev.lockstep.sql.internal.rewrite.Rewrites;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** One CREATE MATERIALIZED VIEW, parsed but not yet checked against any table. */
public final class ViewStatement {
    private final Name name;
    private final List<Name> columnNames;
    private final QuerySyntax query;
    private final String sql;
    private final List<Token> definition;
    private final Optional<DeclaredKey> key;
    private final SessionSettings settings;

    private ViewStatement(
            Name name,
            List<Name> columnNames,
            QuerySyntax query,
            String sql,
            List<Token> definition,
            Optional<DeclaredKey> key,
            SessionSettings settings) {
        this.key = key;
        this.settings = settings;
        this.name = name;
        this.columnNames = columnNames;
        this.query = query;
        this.sql = sql;
        this.definition = definition;
    }

    static ViewStatement read(Tokens tokens, String flowText, SessionSettings settings) {
        String sql = settings.sql() + tokens.textIn(flowText);
        tokens.expect("create materialized view");
        tokens.take("if not exists");
        if (tokens.peek().value().equals("public") && tokens.peek(1).is(".")) {
            tokens.next();
            tokens.next();
        }
        Tokens definition = tokens.without("with data");
        List<Token> words = definition.remaining();
        Name name = definition.name();
        try {
            if (definition.at(".")) {
                throw name.location().unsupported("a schema in a view's name");
            }
            List<Name> columnNames = definition.at("(") ? definition.names() : List.of();
            if (definition.at("using") || definition.at("with") || definition.at("tablespace")) {
                throw definition.location().unsupported("a storage option on a view");
            }
            definition.expect("as");
            return new ViewStatement(
                    name, columnNames, QueryParser.parse(definition), sql, words, Optional.empty(), settings);
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, name.text());
        }
    }

    /** The view with the key of its first unique index, whose statement becomes part of its own. */
    ViewStatement withKey(DeclaredKey declared, String indexSql) {
        return key.isPresent()
                ? this
                : new ViewStatement(
                        name, columnNames, query, sql + ";\n" + indexSql, definition, Optional.of(declared), settings);
    }

    public String name() {
        return name.text();
    }

    public boolean accepts(Caveat.Hazard hazard) {
        return settings.accepted().contains(hazard);
    }

    /** The zone that the flow has set for it, in place of the source's. */
    public Optional<String> timeZone() {
        return settings.timeZone();
    }

    /** The statement as written, after those of its settings and before that of its key, without a last semicolon. */
    public String sql() {
        return sql;
    }

    /** Whether the statements differ only in layout, comments and the case of unquoted words. */
    public boolean sameAs(ViewStatement other) {
        return key.map(DeclaredKey::names).equals(other.key.map(DeclaredKey::names))
                && definition.size() == other.definition.size()
                && IntStream.range(0, definition.size())
                        .allMatch(i -> definition.get(i).sameAs(other.definition.get(i)));
    }

    /** Whether a word occurs in the statement, as a name or otherwise. */
    public boolean mentions(String word) {
        return definition.stream().anyMatch(token -> token.value().equals(word));
    }

    public Query plan(Catalog catalog) {
        return plan(catalog, FunctionRegistry.NONE);
    }

    public Query plan(Catalog catalog, FunctionRegistry registry) {
        return plan(catalog, registry, EnumSpellings.NONE);
    }

    /** Checks the query against a catalog and plans it, or refuses it with the place and the cause. */
    public Query plan(Catalog catalog, FunctionRegistry registry, EnumSpellings enums) {
        try {
            StatementFunctions functions = new StatementFunctions(registry);
            StatementLocale locale = settings.localeOver(catalog);
            BoundView view = BoundView.of(
                    query, columnNames, new EnumTrackingCatalog(catalog, enums), enums::of, locale, functions);
            // The key comes from the query as written, so that no change to the rewrites can change it.
            Schema schema = KeyInference.schemaOf(view.plan(), view.names(), view.writtenGroupColumns());
            PlanNode written = locale.localized(view.plan());
            LocaleUse use = locale.use(written, exported(view, schema));
            PlanNode plan = Rewrites.apply(written);
            if (key.isPresent()) {
                List<Integer> columns = key.get().indexesIn(view.names());
                boolean isImplied = schema.key().filter(columns::containsAll).isPresent();
                plan = isImplied
                        ? plan
                        : new PassThrough.Unique(plan, columns, key.get().names());
                schema = new Schema(schema.columns(), Optional.of(columns));
            }
            return new Query(plan, schema, view.order(), use, functions.named());
        } catch (LockstepException e) {
            throw e.with(Fact.VIEW, name());
        }
    }

    /** A reader takes a key to be unique under its columns' collations, which groups of exact text are not. */
    private Map<String, Collation> exported(BoundView view, Schema schema) {
        Map<String, Collation> columns = new HashMap<>(view.collations());
        if (accepts(Caveat.Hazard.LOOSE_TEXT) && view.plan().contains(PlanNode.Aggregate.class::isInstance)) {
            for (String column : Lists.pick(view.names(), schema.key().orElse(List.of()))) {
                columns.computeIfPresent(
                        column,
                        (unused, own) -> own.provider() == Collation.Provider.MYSQL ? Collation.CODE_POINT : own);
            }
        }
        return Map.copyOf(columns);
    }

    Location location() {
        return name.location();
    }

    @Override
    public String toString() {
        return sql;
    }
}
