package dev.lockstep.sql.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.sql.internal.binder.BoundStatement;
import dev.lockstep.sql.internal.binder.call.StatementFunctions;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.parser.QueryParser;
import dev.lockstep.sql.internal.rewrite.Rewrites;
import dev.lockstep.sql.internal.syntax.Lexer;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query that is to run once, parsed but not yet checked against any table. */
public record QueryStatement(QuerySyntax syntax, int parameterCount, SessionSettings settings) {
    /** What errors give as its file. */
    public static final String FILE = "query";

    /**
     * @param query gives the result's columns, and then the values that are only sorted by
     * @param parameters the type that each has taken from its first use
     */
    public record Planned(Query query, Schema result, List<Type> parameters) {}

    public static QueryStatement parse(String text) {
        List<SessionSettings> settings = new ArrayList<>(List.of(SessionSettings.NONE));
        Tokens tokens = Lexer.readQuery(
                text,
                FILE,
                statement -> settings.get(settings.size() - 1)
                        .after(statement)
                        .map(settings::add)
                        .isPresent());
        if (Stream.of("select", "with", "values", "table", "(").noneMatch(tokens::at)) {
            throw tokens.location()
                    .error(ErrorCode.SQL_UNSUPPORTED, "a query only reads, so it starts with SELECT, WITH or VALUES");
        }
        QuerySyntax syntax = QueryParser.parse(tokens);
        return new QueryStatement(syntax, tokens.parameterCount(), settings.get(settings.size() - 1));
    }

    public Set<Caveat.Hazard> accepted() {
        return settings.accepted();
    }

    /** @param arguments the text of each parameter's value, or null for NULL */
    public Planned plan(Catalog catalog, List<@Nullable String> arguments, FunctionRegistry registry) {
        if (arguments.size() != parameterCount) {
            throw ErrorCode.BAD_ARGUMENT.error("the query takes " + parameterCount
                    + (parameterCount == 1 ? " parameter" : " parameters") + ", and was given " + arguments.size());
        }
        StatementFunctions functions = new StatementFunctions(registry);
        StatementLocale locale = settings.localeOver(catalog);
        BoundStatement bound = BoundStatement.of(
                syntax, arguments, new EnumTrackingCatalog(catalog, EnumSpellings.NONE), locale, functions);
        PlanNode written = locale.localized(bound.plan());
        LocaleUse use = locale.use(written, Map.of());
        Schema whole =
                new Schema(Lists.map(bound.plan().types(), type -> new Column("", type, true)), Optional.empty());
        return new Planned(
                new Query(Rewrites.apply(written), whole, bound.order(), use, functions.named()),
                new Schema(bound.columns(), Optional.empty()),
                bound.parameters());
    }
}
