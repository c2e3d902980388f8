package dev.lockstep.flight.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.flight.sql.FlightSqlProducer.Schemas;
import org.apache.arrow.flight.sql.SqlInfoBuilder;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlNullOrdering;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlOuterJoinsSupportLevel;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedCaseSensitivity;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedGroupBy;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedResultSetType;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedSubqueries;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedTransaction;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedUnions;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlTransactionIsolationLevel;
import org.apache.arrow.flight.sql.impl.FlightSql.SupportedAnsi92SqlGrammarLevel;
import org.apache.arrow.flight.sql.impl.FlightSql.SupportedSqlGrammar;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.IpcOption;

/**
 * What the server says of itself and its SQL. Arrow's JDBC driver throws if it asks for an item that is missing here.
 */
final class ServerInfo {
    /** The value by which Flight SQL says that there is no limit, or that it is unknown. */
    private static final long NO_LIMIT = 0;

    private static final long NAME_BYTES = 63;

    private ServerInfo() {}

    /** Sends the answers that were asked for, and leaves out those that it does not have. */
    static void send(List<Integer> asked, BatchStream batches) {
        batches.admit(System.nanoTime());
        SqlInfoBuilder info = limits(grammar(server()));
        List<Integer> answered = new ArrayList<>();
        fill(info, List.of(), all -> {
            UInt4Vector names = (UInt4Vector) all.getVector(0);
            IntStream.range(0, all.getRowCount())
                    .map(names::get)
                    .filter(name -> asked.isEmpty() || asked.contains(name))
                    .forEach(answered::add);
        });
        if (answered.isEmpty()) {
            batches.start(Schemas.GET_SQL_INFO_SCHEMA);
        } else {
            fill(info, answered, batches::sendWhole);
        }
    }

    private static SqlInfoBuilder server() {
        return new SqlInfoBuilder()
                .withFlightSqlServerName("Lockstep")
                .withFlightSqlServerVersion(versionOf(ServerInfo.class))
                .withFlightSqlServerArrowVersion(versionOf(SqlInfoBuilder.class))
                .withFlightSqlServerReadOnly(true)
                .withFlightSqlServerSql(true)
                .withFlightSqlServerSubstrait(false)
                .withFlightSqlServerCancel(true)
                .withFlightSqlServerTransaction(SqlSupportedTransaction.SQL_SUPPORTED_TRANSACTION_NONE)
                .withSqlTransactionsSupported(false)
                .withSqlDefaultTransactionIsolation(0)
                .withSqlSupportedTransactionsIsolationLevels(SqlTransactionIsolationLevel.SQL_TRANSACTION_NONE)
                .withSqlSupportedResultSetTypes(SqlSupportedResultSetType.SQL_RESULT_SET_TYPE_FORWARD_ONLY)
                .withSqlSavepointsSupported(false)
                .withSqlBatchUpdatesSupported(false)
                .withSqlDdlCatalog(false)
                .withSqlDdlSchema(false)
                .withSqlDdlTable(false)
                .withSqlDataDefinitionCausesTransactionCommit(false)
                .withSqlDataDefinitionsInTransactionsIgnored(false)
                .withSqlStoredProceduresSupported(false)
                .withSqlStoredFunctionsUsingCallSyntaxSupported(false)
                .withSqlSelectForUpdateSupported(false)
                .withSqlSupportedPositionedCommands()
                .withSqlLocatorsUpdateCopy(false)
                .withSqlAllTablesAreSelectable(true);
    }

    private static String versionOf(Class<?> part) {
        return Objects.requireNonNullElse(part.getPackage().getImplementationVersion(), "unknown");
    }

    /** The lists of functions are those of JDBC's escape syntax, which the server does not read. */
    private static SqlInfoBuilder grammar(SqlInfoBuilder info) {
        String[] none = {};
        return info.withSqlIdentifierQuoteChar("\"")
                .withSqlIdentifierCase(SqlSupportedCaseSensitivity.SQL_CASE_SENSITIVITY_LOWERCASE)
                .withSqlSearchStringEscape("\\")
                .withSqlExtraNameCharacters("$")
                .withSqlCatalogTerm("catalog")
                .withSqlSchemaTerm("schema")
                .withSqlProcedureTerm("procedure")
                .withSqlCatalogAtStart(true)
                .withSqlCatalogsSupportedActions()
                .withSqlSchemasSupportedActions()
                .withSqlKeywords(new String[] {"ILIKE", "ISNULL", "LIMIT", "NOTNULL", "OFFSET"})
                .withSqlNumericFunctions(none)
                .withSqlStringFunctions(none)
                .withSqlSystemFunctions(none)
                .withSqlDatetimeFunctions(none)
                .withSqlSupportsConvert(Map.of())
                .withSqlNullOrdering(SqlNullOrdering.SQL_NULLS_SORTED_HIGH)
                .withSqlNullPlusNullIsNull(true)
                .withSqlNamedParametersSupported(false)
                .withSqlSupportsColumnAliasing(true)
                .withSqlSupportsTableCorrelationNames(true)
                .withSqlSupportsDifferentTableCorrelationNames(false)
                .withSqlSupportsExpressionsInOrderBy(true)
                .withSqlSupportsOrderByUnrelated(true)
                .withSqlSupportsLikeEscapeClause(true)
                .withSqlSupportsNonNullableColumns(true)
                .withSqlSupportsIntegrityEnhancementFacility(false)
                .withSqlCorrelatedSubqueriesSupported(true)
                .withSqlSupportedGrammar(SupportedSqlGrammar.SQL_MINIMUM_GRAMMAR)
                .withSqlAnsi92SupportedLevel(SupportedAnsi92SqlGrammarLevel.ANSI92_ENTRY_SQL)
                .withSqlSupportedGroupBy(
                        SqlSupportedGroupBy.SQL_GROUP_BY_UNRELATED, SqlSupportedGroupBy.SQL_GROUP_BY_BEYOND_SELECT)
                .withSqlSupportedUnions(SqlSupportedUnions.SQL_UNION, SqlSupportedUnions.SQL_UNION_ALL)
                .withSqlOuterJoinSupportLevel(
                        SqlOuterJoinsSupportLevel.SQL_LIMITED_OUTER_JOINS,
                        SqlOuterJoinsSupportLevel.SQL_FULL_OUTER_JOINS)
                .withSqlSubQueriesSupported(
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_COMPARISONS,
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_EXISTS,
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_INS,
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_QUANTIFIEDS);
    }

    private static SqlInfoBuilder limits(SqlInfoBuilder info) {
        return info.withSqlMaxColumnNameLength(NAME_BYTES)
                .withSqlMaxTableNameLength(NAME_BYTES)
                .withSqlDbSchemaNameLength(NAME_BYTES)
                .withSqlMaxCatalogNameLength(NO_LIMIT)
                .withSqlMaxCursorNameLength(NO_LIMIT)
                .withSqlMaxProcedureNameLength(NO_LIMIT)
                .withSqlMaxUsernameLength(NO_LIMIT)
                .withSqlMaxBinaryLiteralLength(NO_LIMIT)
                .withSqlMaxCharLiteralLength(NO_LIMIT)
                .withSqlMaxColumnsInGroupBy(NO_LIMIT)
                .withSqlMaxColumnsInIndex(NO_LIMIT)
                .withSqlMaxColumnsInOrderBy(NO_LIMIT)
                .withSqlMaxColumnsInSelect(NO_LIMIT)
                .withSqlMaxColumnsInTable(NO_LIMIT)
                .withSqlMaxConnections(NO_LIMIT)
                .withSqlMaxIndexLength(NO_LIMIT)
                .withSqlMaxRowSize(NO_LIMIT)
                .withSqlMaxRowSizeIncludesBlobs(true)
                .withSqlMaxStatementLength(NO_LIMIT)
                .withSqlMaxStatements(NO_LIMIT)
                .withSqlMaxTablesInSelect(NO_LIMIT);
    }

    /** The builder gives its batch only to a stream, which it also ends. */
    private static void fill(SqlInfoBuilder info, List<Integer> names, Consumer<VectorSchemaRoot> use) {
        info.send(names, new ServerStreamListener() {
            @Override
            public void start(VectorSchemaRoot batch, DictionaryProvider dictionaries, IpcOption option) {
                use.accept(batch);
            }

            @Override
            public void error(Throwable cause) {
                throw new IllegalStateException(cause);
            }

            @Override
            public boolean isCancelled() {
                return false;
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setOnCancelHandler(Runnable handler) {}

            @Override
            public void putNext() {}

            @Override
            public void putNext(ArrowBuf metadata) {}

            @Override
            public void putMetadata(ArrowBuf metadata) {}

            @Override
            public void completed() {}
        });
    }
}
