export const triggers = `
  CREATE TRIGGER forget_group AFTER DELETE ON case_counts WHEN NOT EXISTS (SELECT 1 FROM case_counts WHERE case_id =
  old.case_id AND group_key = old.group_key) BEGIN
    DELETE FROM case_groups WHERE group_key = old.group_key AND case_id = old.case_id;
  END;
  CREATE TRIGGER recount_finding AFTER UPDATE OF status, reasons ON findings BEGIN
    INSERT INTO case_counts VALUES (new.case_id, new.group_key, new.severity, new.status, new.reasons, new.baseline,
      new.domain, new.kind, 1, coalesce(new.occurred_at, 0)) ON CONFLICT DO UPDATE SET count = count + 1;
    INSERT INTO totals VALUES (new.domain, new.kind, new.severity, new.status, new.baseline, 1) ON CONFLICT DO UPDATE
      SET count = count + 1;
    UPDATE case_counts SET count = count - 1 WHERE (case_id, group_key, severity, status, reasons) = (old.case_id,
      old.group_key, old.severity, old.status, old.reasons);
    DELETE FROM case_counts WHERE (case_id, group_key, severity, status, reasons) = (old.case_id, old.group_key,
      old.severity, old.status, old.reasons) AND count = 0;
    UPDATE totals SET count = count - 1 WHERE (domain, kind, severity, status, baseline) = (old.domain, old.kind,
      old.severity, old.status, old.baseline);
  END;
  CREATE TRIGGER forget_finding AFTER DELETE ON findings BEGIN
    UPDATE seen SET finding = NULL WHERE id = old.id;
    DELETE FROM triage WHERE finding = old.seq;
    UPDATE case_counts SET count = count - 1 WHERE (case_id, group_key, severity, status, reasons) = (old.case_id,
      old.group_key, old.severity, old.status, old.reasons);
    DELETE FROM case_counts WHERE (case_id, group_key, severity, status, reasons) = (old.case_id, old.group_key,
      old.severity, old.status, old.reasons) AND count = 0;
    UPDATE totals SET count = count - 1 WHERE (domain, kind, severity, status, baseline) = (old.domain, old.kind,
      old.severity, old.status, old.baseline);
  END;
  CREATE TRIGGER count_case AFTER INSERT ON cases BEGIN
    INSERT INTO case_totals VALUES (new.domain, new.kind, new.severity, new.status, new.history, 1) ON CONFLICT DO
      UPDATE SET count = count + 1;
  END;
  CREATE TRIGGER recount_case AFTER UPDATE OF domain, severity, status ON cases BEGIN
    INSERT INTO case_totals VALUES (new.domain, new.kind, new.severity, new.status, new.history, 1) ON CONFLICT DO
      UPDATE SET count = count + 1;
    UPDATE case_totals SET count = count - 1 WHERE (domain, kind, severity, status, history) = (old.domain, old.kind,
      old.severity, old.status, old.history);
    DELETE FROM case_totals WHERE (domain, kind, severity, status, history) = (old.domain, old.kind, old.severity,
      old.status, old.history) AND count = 0;
  END;
  CREATE TRIGGER forget_incident AFTER DELETE ON incidents BEGIN
    DELETE FROM incident_cases WHERE channel = old.channel AND incident = old.key;
  END;
  CREATE TRIGGER forget_case AFTER DELETE ON cases BEGIN
    DELETE FROM events WHERE case_id = old.id;
    DELETE FROM told WHERE case_id = old.id;
    DELETE FROM items WHERE case_id = old.id;
    UPDATE case_totals SET count = count - 1 WHERE (domain, kind, severity, status, history) = (old.domain, old.kind,
      old.severity, old.status, old.history);
    DELETE FROM case_totals WHERE (domain, kind, severity, status, history) = (old.domain, old.kind, old.severity,
      old.status, old.history) AND count = 0;
  END;
  CREATE TRIGGER move_events AFTER UPDATE OF domain ON cases WHEN new.domain <> old.domain BEGIN
    UPDATE events SET domain = new.domain WHERE case_id = new.id;
  END;
  CREATE TRIGGER count_day AFTER INSERT ON cases WHEN NOT new.history BEGIN
    INSERT INTO case_days SELECT date(new.opened_at / 1000, 'unixepoch'), new.domain, new.severity, 1 WHERE NOT
      new.history ON CONFLICT DO UPDATE SET count = count + 1;
  END;
  CREATE TRIGGER recount_day AFTER UPDATE OF domain, severity ON cases WHEN (new.domain, new.severity) <> (old.domain,
  old.severity) BEGIN
    INSERT INTO case_days SELECT date(new.opened_at / 1000, 'unixepoch'), new.domain, new.severity, 1 WHERE NOT
      new.history ON CONFLICT DO UPDATE SET count = count + 1;
    UPDATE case_days SET count = count - 1 WHERE (day, domain, severity) = (date(old.opened_at / 1000, 'unixepoch'),
      old.domain, old.severity) AND NOT old.history;
    DELETE FROM case_days WHERE (day, domain, severity) = (date(old.opened_at / 1000, 'unixepoch'), old.domain,
      old.severity) AND count = 0;
  END;
  CREATE TRIGGER uncount_day AFTER DELETE ON cases BEGIN
    UPDATE case_days SET count = count - 1 WHERE (day, domain, severity) = (date(old.opened_at / 1000, 'unixepoch'),
      old.domain, old.severity) AND NOT old.history;
    DELETE FROM case_days WHERE (day, domain, severity) = (date(old.opened_at / 1000, 'unixepoch'), old.domain,
      old.severity) AND count = 0;
  END;
  CREATE TRIGGER forget_actions AFTER DELETE ON cases BEGIN
    DELETE FROM actions WHERE case_id = old.id AND (actor <> 'leakbell' OR asked_at IS NULL);
    UPDATE actions SET case_id = NULL, username = '', account_id = NULL, sign_in_name = NULL, event = NULL, erased = 1,
      state = CASE state WHEN 'waiting' THEN 'refused' WHEN 'sent' THEN 'unknown' ELSE state END WHERE case_id = old.id;
  END;
  CREATE TRIGGER note_late_check BEFORE INSERT ON streams WHEN new.method <> 'search' BEGIN
    INSERT INTO late_checks SELECT new.source, new.domain, due_at, new.checked_at FROM ( SELECT max(checked_at) +
      (SELECT ms FROM promised_delays WHERE source = new.source ORDER BY rowid DESC) AS due_at FROM streams WHERE source
      = new.source AND domain = new.domain ) WHERE due_at < new.checked_at;
  END;
  CREATE TRIGGER log_event AFTER INSERT ON events BEGIN
    INSERT INTO case_log SELECT cases.domain, cases.id, cases.kind, cases.history, cases.severity, cases.status,
      cases.owner, cases.due_at, cases.version, new.seq, new.at, new.actor, new.type, new.state ->> 'restores' FROM
      cases WHERE id = new.case_id;
  END;
  CREATE TRIGGER log_history AFTER UPDATE OF severity ON cases WHEN new.history AND new.severity > old.severity BEGIN
    INSERT INTO case_log VALUES (new.domain, new.id, new.kind, new.history, new.severity, new.status, new.owner,
      new.due_at, new.version, NULL, (SELECT first_seen_at FROM findings ORDER BY seq DESC), 'leakbell', 'rated', NULL);
  END;
  CREATE TRIGGER log_removal AFTER DELETE ON cases BEGIN
    INSERT INTO case_log VALUES (old.domain, old.id, old.kind, old.history, old.severity, old.status, old.owner,
      old.due_at, old.version, NULL, NULL, 'leakbell', 'removed', NULL);
  END;
  CREATE TRIGGER move_case_log AFTER UPDATE OF domain ON cases WHEN new.domain <> old.domain BEGIN
    UPDATE case_log SET domain = new.domain WHERE domain = old.domain AND case_id = old.id;
  END;
  CREATE TRIGGER log_alert AFTER INSERT ON items WHEN NOT new.overdue BEGIN
    INSERT OR IGNORE INTO alert_log VALUES (new.domain, new.case_id, new.channel, new.queued_at, NULL, NULL);
  END;
`;
