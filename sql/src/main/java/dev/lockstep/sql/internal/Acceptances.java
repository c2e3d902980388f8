package dev.lockstep.sql.internal;

import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The hazards that a flow or a query has accepted so far, with statements such as {@code SET lockstep.exact_text = on}. */
final class Acceptances {
    private final Set<Caveat.Hazard> accepted = EnumSet.noneOf(Caveat.Hazard.class);

    /** Says whether the statement is such a one. */
    boolean take(Tokens tokens) {
        boolean isSetting = tokens.take("set lockstep .");
        if (isSetting) {
            set(tokens);
        }
        return isSetting;
    }

    private void set(Tokens tokens) {
        Name name = tokens.label();
        List<Caveat.Hazard> hazards = List.of(Caveat.Hazard.values());
        List<String> settings = hazards.stream().map(Caveat.Hazard::setting).toList();
        if (!settings.contains(name.text())) {
            throw name.location().unknown("there is no setting lockstep." + name.text(), name.text(), settings);
        }
        Caveat.Hazard hazard = hazards.get(settings.indexOf(name.text()));
        if (!tokens.take("to")) {
            tokens.expect("=");
        }
        Token value = tokens.next();
        tokens.expectEnd();
        switch (value.value()) {
            case "on", "true" -> accepted.add(hazard);
            case "off", "false" -> accepted.remove(hazard);
            default -> throw value.location().invalid("the setting is on or off");
        }
    }

    Set<Caveat.Hazard> now() {
        return EnumSet.copyOf(accepted);
    }
}
