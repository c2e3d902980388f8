package dev.lockstep.flight.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.LiveSnapshot;
import dev.lockstep.core.internal.query.ComputedRows;
import dev.lockstep.core.internal.query.PinnedQuery;
import dev.lockstep.core.internal.query.PlannedQuery;
import dev.lockstep.core.internal.query.QueryCatalog;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.output.ArrowColumns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.flight.CancelStatus;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.sql.impl.FlightSql.TicketStatementQuery;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.pojo.Schema;

/** Runs queries. GetFlightInfo plans one and pins it to a version for its ticket, and DoGet computes it. */
final class Statements {
    private final LiveEngine engine;
    private final Leases leases;
    private final QueryBudget budget;
    private final HeapGuard heap = new HeapGuard();

    Statements(LiveEngine engine, Leases leases, QueryBudget budget) {
        this.engine = engine;
        this.leases = leases;
        this.budget = budget;
    }

    PlannedQuery describe(String sql, CallerHeaders headers) {
        return PlannedQuery.describing(
                sql,
                relationsOf(VisibleCatalog.of(engine.folder(), headers.caller().current()), headers),
                engine.functions());
    }

    /** A query of an earlier version may make sense only in the columns that its views had then. */
    private QueryCatalog relationsOf(VisibleCatalog visible, CallerHeaders headers) {
        return visible.shelf().at(headers.when(), engine.folder());
    }

    FlightInfo issueTicket(StatementHandle statement, CallerHeaders headers, FlightDescriptor descriptor) {
        StoreSnapshot snapshot = LiveSnapshot.of(engine);
        try {
            VisibleCatalog visible =
                    new VisibleCatalog(snapshot.catalog(), headers.caller().current());
            PlannedQuery planned = PlannedQuery.of(
                    statement.sql(), statement.arguments(), relationsOf(visible, headers), engine.functions());
            PinnedQuery query = new PinnedQuery(planned, snapshot, headers.when());
            if (!planned.namesTables()) {
                snapshot.close();
            }
            Schema schema = schemaOf(query);
            byte[] positions = positionsOf(query);
            Lease lease = new Lease(visible.principal().name(), query, visible.lineageOf(planned), snapshot);
            FlightEndpoint endpoint = new FlightEndpoint(ticketOf(lease), leases.grant(lease));
            return new FlightInfo(schema, descriptor, List.of(endpoint), -1, -1, true, IpcOption.DEFAULT, positions);
        } catch (RuntimeException | Error e) {
            snapshot.close();
            throw e;
        }
    }

    private static Schema schemaOf(PinnedQuery query) {
        return new Schema(
                SqlFields.of(query.planned().schema().columns()),
                Map.of("lockstep.version", Long.toString(query.version())));
    }

    /** The version, and where a subscription to each view would go on from the result. */
    private static byte[] positionsOf(PinnedQuery query) {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("version", query.version());
        ObjectNode views = json.putObject("views");
        query.views()
                .forEach(view -> views.putObject(view.name())
                        .put("revision", view.revisionAt(query.version()))
                        .put("identity", view.identity().toString()));
        return json.toString().getBytes(UTF_8);
    }

    private static Ticket ticketOf(Lease lease) {
        return new Ticket(Any.pack(TicketStatementQuery.newBuilder()
                        .setStatementHandle(ByteString.copyFromUtf8(lease.ticket))
                        .build())
                .toByteArray());
    }

    /** Empty for the ticket of anything but a query. */
    private static Optional<String> handleIn(FlightEndpoint endpoint) {
        try {
            return Optional.of(Any.parseFrom(endpoint.getTicket().getBytes())
                    .unpack(TicketStatementQuery.class)
                    .getStatementHandle()
                    .toStringUtf8());
        } catch (InvalidProtocolBufferException e) {
            return Optional.empty();
        }
    }

    FlightEndpoint renew(FlightEndpoint endpoint, CallerHeaders headers) {
        return handleIn(endpoint)
                .map(handle -> new FlightEndpoint(
                        endpoint.getTicket(),
                        leases.renew(handle, headers.caller().current())))
                .orElse(endpoint);
    }

    CancelStatus cancel(FlightInfo info, CallerHeaders headers) {
        return info.getEndpoints().stream()
                .findFirst()
                .flatMap(Statements::handleIn)
                .map(handle -> leases.cancel(handle, headers.caller().current()))
                .orElse(CancelStatus.NOT_CANCELLABLE);
    }

    void stream(TicketStatementQuery ticket, BatchStream batches) {
        Lease lease = leases.redeem(ticket.getStatementHandle().toStringUtf8(), batches.principal());
        batches.onClose(() -> leases.end(lease));
        batches.endOn(() -> {
            if (lease.isCancelled) {
                throw ErrorCode.QUERY_CANCELLED.error("the client has cancelled the query");
            }
        });
        batches.require(lease.lineage);
        batches.admit(lease.bornAtNanos);
        // The rights are checked before computing, because the computation's errors can quote rows.
        batches.checkRights();
        try (ComputedRows result = compute(lease.query, batches)) {
            lease.snapshot.close();
            batches.start(schemaOf(lease.query));
            ArrowColumns columns = new ArrowColumns(result.schema().columns());
            for (byte[] row = result.next(); row != null; row = result.next()) {
                columns.set(batches.vectors(), batches.row(), row);
                batches.endRow(row.length);
            }
        }
    }

    private ComputedRows compute(PinnedQuery query, BatchStream batches) {
        return heap.during(checkHeap -> query.run(budget, new StoreFolder(engine.folder()).scratch(), () -> {
            checkHeap.run();
            batches.check();
        }));
    }
}
