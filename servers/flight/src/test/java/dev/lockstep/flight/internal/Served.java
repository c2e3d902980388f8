package dev.lockstep.flight.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.access.internal.Right;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.access.internal.TokenFile;
import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.sql.internal.Flow;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightGrpcUtils;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** An engine that is fed by hand, with a server on loopback and Arrow's own client. */
final class Served implements AutoCloseable {
    private final Closer closer = new Closer();

    /** Never closed, since tests abandon streams on purpose. The server's own is, which finds any leak there. */
    private final BufferAllocator allocator = new RootAllocator();

    private final List<String> notices = new CopyOnWriteArrayList<>();
    private final List<ManagedChannel> channels = new ArrayList<>();
    private final LiveEngine engine;
    private final SourceContext source;
    private final ChangeWriter writer;
    private final List<SourceTable> tables;
    private GrpcServer server;
    private FlightClient client;
    private final Metadata headers = new Metadata();
    private String token;
    private long version;

    /** The rows that are inserted before the first commit are the snapshot. */
    Served(Path folder, String flow) {
        engine = LiveEngine.open(
                folder.resolve("store"),
                Settings.inline(16 << 20, Clock.systemUTC(), sentence -> {}),
                Engine::openOrCreate);
        closer.add(engine::close);

        engine.run(
                core -> core.lifecycle().run(Flow.parse(flow, "flow.sql"), SourceAccess.of(Optional.empty()), false));
        engine.start();
        source = engine.sourceContext();
        writer = source.writer();
        tables = new ArrayList<>(source.store().wanted());
        writer.beginSnapshot(tables);
    }

    static FlightLimits limits(int permits, Duration queueTime, Duration lease, Duration lifetime) {
        QueryBudget usual = QueryBudget.DEFAULT;
        QueryBudget budget = new QueryBudget(usual.rows(), usual.bytes(), 16 << 20, usual.spillBytes(), lifetime);
        return new FlightLimits(permits, queueTime, 8, lease, lifetime, 60, 256, 10_000, budget);
    }

    /** Its clients have a token for all tables. */
    Served serve(FlightLimits limits) {
        TokenEditor tokens = new TokenEditor(engine.folder().resolveSibling("owner.jsonl"));
        token = tokens.create("owner", List.of(Right.ALL));
        headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
        return serve(new AccessPolicy(Optional.of(TokenFile.open(tokens.path())), Optional.empty(), false), limits);
    }

    String token() {
        return token;
    }

    /** Beneath the client that was made last. */
    ManagedChannel channel() {
        return channels.get(channels.size() - 1);
    }

    Served serve(AccessPolicy access, FlightLimits limits) {
        server = GrpcServer.start(
                engine, access.permit(ListenAddress.parse("127.0.0.1:0")), access, limits, notices::add);
        closer.add(server::close);
        client = connect();
        return this;
    }

    /** Its window is small, so that what a test has not read soon waits at the server. */
    FlightClient connect() {
        ManagedChannel channel = NettyChannelBuilder.forAddress("127.0.0.1", port())
                .usePlaintext()
                .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
                .flowControlWindow(64 << 10)
                .build();

        closer.add(channel::shutdownNow);
        channels.add(channel);
        return FlightGrpcUtils.createFlightClient(allocator, channel);
    }

    /** Cuts the connection of the client that was made last, as the end of its process would. */
    void dropLastClient() {
        channel().shutdownNow();
    }

    int port() {
        return URI.create(server.url()).getPort();
    }

    LiveEngine engine() {
        return engine;
    }

    GrpcServer server() {
        return server;
    }

    FlightClient client() {
        return client;
    }

    FlightSqlClient sql() {
        return new FlightSqlClient(client);
    }

    BufferAllocator allocator() {
        return allocator;
    }

    Served insert(String table, Object... cells) {
        writer.write(writer.newBatch().insert(table(table), texts(cells)));
        return this;
    }

    Served update(String table, Object... cells) {
        writer.write(writer.newBatch().update(table(table), texts(cells)));
        return this;
    }

    /** Says that a table's rows have changed with no event. */
    Served distrust(String table) {
        source.reporter().needsRepair(table(table), "it was rewritten");
        return this;
    }

    /** Copies that table again, which now has one row. */
    Served copyAgain(String table, Object... cells) {
        writer.beginSnapshot(source.store().wanted());
        insert(table, cells);
        writer.commitSnapshot(Instant.EPOCH.plusSeconds(++version), Long.toString(version));
        engine.await((core, isIdle) -> isIdle);
        return this;
    }

    /** Rewrites a table with another type of one column, and with one row. */
    Served retype(String table, String column, Type type, Object... cells) {
        distrust(table);
        TypedTable old = TypedTable.of(source.store().wanted().get(0));
        Schema schema = old.relation().schema();
        List<Column> columns = schema.columns().stream()
                .map(each -> each.name().equals(column) ? new Column(column, type, each.nullable()) : each)
                .toList();
        Relation next = new Relation(old.name(), new Schema(columns, schema.key()));
        SourceTable retyped = old.redefined(next, Redefinition.byName(schema, next.schema(), "it was retyped"));
        writer.beginSnapshot(List.of(retyped));
        tables.set(tables.indexOf(table(table)), retyped);
        insert(table, cells);
        writer.commitSnapshot(Instant.EPOCH.plusSeconds(++version), Long.toString(version));
        tables.replaceAll(each -> source.store().followed().stream()
                .filter(followed -> followed.number() == each.number())
                .findAny()
                .orElse(each));
        engine.await((core, isIdle) -> isIdle);
        return this;
    }

    /** Returns once every view has the version. */
    Served commit() {
        if (version++ == 0) {
            writer.commitSnapshot(Instant.EPOCH, "1");
        } else {
            writer.write(writer.newBatch()
                    .commit("t" + version, Instant.EPOCH.plusSeconds(version), Long.toString(version)));
        }
        writer.flush();
        engine.await((core, isIdle) -> isIdle);
        return this;
    }

    private SourceTable table(String name) {
        return tables.stream()
                .filter(table ->
                        (table.schemaName().map(schema -> schema + ".").orElse("") + table.tableName()).equals(name))
                .findAny()
                .orElseThrow();
    }

    /** Each value goes in as PostgreSQL's text. */
    private static Object[] texts(Object[] cells) {
        return Stream.of(cells)
                .map(cell -> cell == null ? null : cell.toString())
                .toArray();
    }

    FlightStream open(FlightInfo info, CallOption... options) {
        return client.getStream(info.getEndpoints().get(0).getTicket(), options);
    }

    FlightStream subscribe(String ticket, CallOption... options) {
        return client.getStream(new Ticket(ticket.replace('\'', '"').getBytes(UTF_8)), options);
    }

    List<String> query(String sql, CallOption... options) {
        return rows(sql().execute(sql, options), options);
    }

    List<String> rows(FlightInfo info, CallOption... options) {
        return rest(open(info, options));
    }

    /** What is left of a stream, a row's cells with commas between them. */
    static List<String> rest(FlightStream stream) {
        List<String> rows = new ArrayList<>();
        while (stream.next()) {
            rows.addAll(batch(stream));
        }
        return rows;
    }

    static List<String> batch(FlightStream stream) {
        VectorSchemaRoot root = stream.getRoot();
        return IntStream.range(0, root.getRowCount())
                .mapToObj(row -> root.getFieldVectors().stream()
                        .map(vector -> String.valueOf(vector.getObject(row)))
                        .collect(Collectors.joining(",")))
                .toList();
    }

    /** Gives the description. */
    static String failure(ErrorCode code, FlightStatusCode status, ThrowingCallable call) {
        FlightRuntimeException error = catchThrowableOfType(FlightRuntimeException.class, call);
        assertThat(error).hasMessageStartingWith(code + ":");
        assertThat(error.status().code()).isEqualTo(status);
        return error.getMessage();
    }

    static ConditionFactory patiently() {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10));
    }

    @Override
    public void close() {
        closer.close();
        assertThat(notices).as("the server's reports of bugs").isEmpty();
        assertThat(engine.folder().resolve("scratch")).isEmptyDirectory();
    }
}
