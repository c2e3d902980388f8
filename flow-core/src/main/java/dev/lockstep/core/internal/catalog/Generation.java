package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.operators.internal.Dataflow;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a view is computed from some version on. Activation starts the first generation, and each repair that computes the view
 * anew starts another, with operator state of its own. The earlier ones are kept for as long as a replay may need them.
 *
 * @param firstVersion that of the repair which starts it, or 0
 * @param owner the first number of its {@link StateOwners}
 * @param locale what planning the SQL asked of the source's locale
 * @param use what the rows depend on of that
 * @param functions the users' Java functions that the SQL names. Only exactly these may compute its rows.
 * @param missing why the last engine that ran could not compute it with the functions that it had
 * @param refusal why the view cannot be computed on this machine for now, which keeps its repair unsettled
 * @param sameState the fingerprints of the plans that it has had as its tables changed, which can use each other's state
 */
public record Generation(
        long firstVersion,
        int owner,
        String sql,
        ViewInputs inputs,
        StoredLocale locale,
        LocaleUse use,
        List<FunctionDeclaration> functions,
        Optional<String> missing,
        Optional<LockstepException> refusal,
        List<Digest> sameState) {
    public static Generation first(int owner, String sql, StoredLocale locale, LocaleUse use) {
        return new Generation(
                0, owner, sql, ViewInputs.NONE, locale, use, List.of(), Optional.empty(), Optional.empty(), List.of());
    }

    public StateOwners owners() {
        return new StateOwners(owner);
    }

    /** False for a view of an earlier release, and for one that has met no database and depends on no locale. */
    public boolean isLocalized() {
        return locale.zone().isPresent()
                || use.timeZone().isPresent()
                || !use.collations().isEmpty();
    }

    /** For people, the zone and the collations that the rows depend on. */
    public Optional<String> describeLocale() {
        return Stream.concat(
                        use.timeZone().map(zone -> "time zone " + zone).stream(),
                        use.collations().stream().map(collation -> "collation " + collation))
                .reduce((first, second) -> first + ", " + second);
    }

    Generation startingAt(long version, int newOwner) {
        return new Generation(version, newOwner, sql, inputs, locale, use, functions, missing, refusal, List.of());
    }

    public Generation planned(String newSql, StoredLocale newLocale, LocaleUse newUse) {
        return new Generation(
                firstVersion,
                owner,
                newSql,
                inputs,
                newLocale,
                newUse,
                functions,
                missing,
                Optional.empty(),
                sameState);
    }

    public Generation reading(ViewInputs newInputs) {
        return new Generation(firstVersion, owner, sql, newInputs, locale, use, functions, missing, refusal, sameState);
    }

    /** With a note that its new plan goes on with the state of its old one. */
    public Generation sharingState(PlanNode before, PlanNode after) {
        Digest old = Dataflow.fingerprint(before);
        Digest now = Dataflow.fingerprint(after);
        // A list without the old plan is of another release, whose plans differ.
        List<Digest> known = sameState.contains(old) ? sameState : List.of(old);
        List<Digest> all = now.equals(old) ? sameState : known.contains(now) ? known : Lists.plus(known, now);
        return new Generation(firstVersion, owner, sql, inputs, locale, use, functions, missing, refusal, all);
    }

    /** Whether a plan can go on with the state that another has left. Both are given by their fingerprints. */
    public boolean canUseState(Digest left, Digest plan) {
        return left.equals(plan) || (sameState.contains(left) && sameState.contains(plan));
    }

    public Generation calling(List<FunctionDeclaration> newFunctions) {
        return new Generation(firstVersion, owner, sql, inputs, locale, use, newFunctions, missing, refusal, sameState);
    }

    /** With a note of the function that a registry lacks, or without one if it has them all. */
    public Generation checkedAgainst(FunctionRegistry installed) {
        Optional<String> lacking = installed.mismatch(functions).map(LockstepException::plainMessage);
        return new Generation(firstVersion, owner, sql, inputs, locale, use, functions, lacking, refusal, sameState);
    }

    public Generation refused(LockstepException cause) {
        return new Generation(
                firstVersion, owner, sql, inputs, locale, use, functions, missing, Optional.of(cause), sameState);
    }

    void write(ByteSink out, CollationCodec collations) {
        inputs.write(out.putUnsigned(firstVersion).putUnsigned(owner).putString(sql));
        locale.write(out, collations);
        out.putOptionalString(use.timeZone().orElse(null))
                .putList(use.collations(), out::putString)
                .putString(use.signature());
        collations.writeColumns(use.columns(), out);
        out.putList(functions, function -> function.write(out)).putOptionalString(missing.orElse(null));
        out.putList(refusal.stream().toList(), cause -> ErrorCodec.write(cause, out));
        out.putList(sameState, fingerprint -> fingerprint.write(out));
    }

    /** Before catalog format 4 the inputs are the view's, and the result has none. */
    static Generation read(ByteSource in, int format, CollationCodec collations) {
        return new Generation(
                in.getUnsigned(),
                in.getCount(),
                in.getString(),
                format < 4 ? ViewInputs.NONE : ViewInputs.read(in, format),
                StoredLocale.read(in, collations),
                new LocaleUse(
                        Optional.ofNullable(in.getOptionalString()),
                        in.getList(in::getString),
                        in.getString(),
                        collations.readColumns(in)),
                format < 3 ? List.of() : in.getList(() -> FunctionDeclaration.read(in)),
                format < 3 ? Optional.empty() : Optional.ofNullable(in.getOptionalString()),
                in.getOptional(() -> ErrorCodec.read(in)),
                format < 4 ? List.of() : in.getList(() -> Digest.read(in)));
    }
}
