package dev.lockstep.flight.internal;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.lockstep.core.internal.query.PlannedQuery;
import java.util.List;
import org.apache.arrow.flight.CancelFlightInfoRequest;
import org.apache.arrow.flight.CancelStatus;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.RenewFlightEndpointRequest;
import org.apache.arrow.flight.Result;
import org.apache.arrow.flight.SchemaResult;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.sql.BasicFlightSqlProducer;
import org.apache.arrow.flight.sql.FlightSqlUtils;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionClosePreparedStatementRequest;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionCreatePreparedStatementRequest;
import org.apache.arrow.flight.sql.impl.FlightSql.ActionCreatePreparedStatementResult;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetCrossReference;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetDbSchemas;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetExportedKeys;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetImportedKeys;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetPrimaryKeys;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetSqlInfo;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandGetTables;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandPreparedStatementQuery;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementQuery;
import org.apache.arrow.flight.sql.impl.FlightSql.DoPutPreparedStatementResult;
import org.apache.arrow.flight.sql.impl.FlightSql.TicketStatementQuery;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Schema;

/** Hands each of Flight SQL's calls to what answers it. The rest, such as updates and transactions, are UNIMPLEMENTED. */
final class SqlProducer extends BasicFlightSqlProducer {
    private final CallRunner calls;
    private final Statements statements;
    private final Discovery discovery;
    private final DeltaSubscriptions subscriptions;

    SqlProducer(CallRunner calls, Statements statements, Discovery discovery, DeltaSubscriptions subscriptions) {
        this.calls = calls;
        this.statements = statements;
        this.discovery = discovery;
        this.subscriptions = subscriptions;
    }

    @Override
    public FlightInfo getFlightInfoStatement(
            CommandStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return calls.answerInTurn(
                context,
                headers -> statements.issueTicket(StatementHandle.of(command.getQuery()), headers, descriptor));
    }

    @Override
    public FlightInfo getFlightInfoPreparedStatement(
            CommandPreparedStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return calls.answerInTurn(context, headers -> statements.issueTicket(handleIn(command), headers, descriptor));
    }

    @Override
    public SchemaResult getSchemaStatement(
            CommandStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return calls.answerInTurn(
                context, headers -> new SchemaResult(schemaOf(statements.describe(command.getQuery(), headers))));
    }

    @Override
    public SchemaResult getSchemaPreparedStatement(
            CommandPreparedStatementQuery command, CallContext context, FlightDescriptor descriptor) {
        return calls.answerInTurn(
                context,
                headers -> new SchemaResult(
                        schemaOf(statements.describe(handleIn(command).sql(), headers))));
    }

    @Override
    public void createPreparedStatement(
            ActionCreatePreparedStatementRequest request, CallContext context, StreamListener<Result> listener) {
        PlannedQuery query = calls.answerInTurn(context, headers -> statements.describe(request.getQuery(), headers));
        Schema parameters = new Schema(SqlFields.ofParameters(query.parameters()));
        reply(
                listener,
                new Result(Any.pack(ActionCreatePreparedStatementResult.newBuilder()
                                .setPreparedStatementHandle(
                                        StatementHandle.of(request.getQuery()).encode())
                                .setDatasetSchema(
                                        ByteString.copyFrom(schemaOf(query).serializeAsMessage()))
                                .setParameterSchema(ByteString.copyFrom(parameters.serializeAsMessage()))
                                .build())
                        .toByteArray()));
    }

    @Override
    public Runnable acceptPut(CallContext context, FlightStream upload, StreamListener<PutResult> listener) {
        UploadLimiter.awaitDescriptor(upload);
        return super.acceptPut(context, upload, listener);
    }

    /** Answers with a handle that holds the values. */
    @Override
    public Runnable acceptPutPreparedStatementQuery(
            CommandPreparedStatementQuery command,
            CallContext context,
            FlightStream values,
            StreamListener<PutResult> listener) {
        return () -> {
            StatementHandle bound = calls.answer(
                    context, headers -> new StatementHandle(handleIn(command).sql(), ParameterValues.in(values)));
            byte[] answer = DoPutPreparedStatementResult.newBuilder()
                    .setPreparedStatementHandle(bound.encode())
                    .build()
                    .toByteArray();
            try (ArrowBuf buffer = calls.allocator().buffer(answer.length)) {
                buffer.writeBytes(answer);
                reply(listener, PutResult.metadata(buffer));
            }
        };
    }

    @Override
    public void closePreparedStatement(
            ActionClosePreparedStatementRequest request, CallContext context, StreamListener<Result> listener) {
        listener.onCompleted();
    }

    @Override
    public void cancelFlightInfo(
            CancelFlightInfoRequest request, CallContext context, StreamListener<CancelStatus> listener) {
        reply(listener, calls.answer(context, headers -> statements.cancel(request.getInfo(), headers)));
    }

    @Override
    public void renewFlightEndpoint(
            RenewFlightEndpointRequest request, CallContext context, StreamListener<FlightEndpoint> listener) {
        reply(listener, calls.answer(context, headers -> statements.renew(request.getFlightEndpoint(), headers)));
    }

    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener listener) {
        if (SubscriptionTicket.isOne(ticket)) {
            calls.stream(context, listener, batches -> subscriptions.stream(SubscriptionTicket.read(ticket), batches));
        } else {
            // The inherited method would report a ticket that it cannot parse as the server's own fault.
            Any unused = FlightSqlUtils.parseOrThrow(ticket.getBytes());
            super.getStream(context, ticket, listener);
        }
    }

    @Override
    public void getStreamStatement(TicketStatementQuery ticket, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> statements.stream(ticket, batches));
    }

    /** A discovery's ticket is its request, so it holds nothing until it is redeemed. */
    @Override
    protected <T extends Message> List<FlightEndpoint> determineEndpoints(
            T request, FlightDescriptor descriptor, Schema schema) {
        return List.of(new FlightEndpoint(new Ticket(Any.pack(request).toByteArray())));
    }

    @Override
    public void getStreamSqlInfo(CommandGetSqlInfo command, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> ServerInfo.send(command.getInfoList(), batches));
    }

    @Override
    public void getStreamSchemas(CommandGetDbSchemas command, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> discovery.schemas(command, batches));
    }

    @Override
    public void getStreamTables(CommandGetTables command, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> discovery.tables(command, batches));
    }

    @Override
    public void getStreamTableTypes(CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, discovery::tableTypes);
    }

    @Override
    public void getStreamPrimaryKeys(
            CommandGetPrimaryKeys command, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> discovery.primaryKeys(command, batches));
    }

    @Override
    public void getStreamCatalogs(CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> discovery.nothing(Schemas.GET_CATALOGS_SCHEMA, batches));
    }

    @Override
    public void getStreamExportedKeys(
            CommandGetExportedKeys command, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> discovery.nothing(Schemas.GET_EXPORTED_KEYS_SCHEMA, batches));
    }

    @Override
    public void getStreamImportedKeys(
            CommandGetImportedKeys command, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> discovery.nothing(Schemas.GET_IMPORTED_KEYS_SCHEMA, batches));
    }

    @Override
    public void getStreamCrossReference(
            CommandGetCrossReference command, CallContext context, ServerStreamListener listener) {
        calls.stream(context, listener, batches -> discovery.nothing(Schemas.GET_CROSS_REFERENCE_SCHEMA, batches));
    }

    private static StatementHandle handleIn(CommandPreparedStatementQuery command) {
        return StatementHandle.decode(command.getPreparedStatementHandle());
    }

    private static Schema schemaOf(PlannedQuery query) {
        return new Schema(SqlFields.of(query.schema().columns()));
    }

    private static <T> void reply(StreamListener<T> listener, T answer) {
        listener.onNext(answer);
        listener.onCompleted();
    }
}
