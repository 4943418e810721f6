const thisHunt = readHunt();
for (const draw of [drawCoverage, drawSessions, drawFleet, drawApproved, drawInputs]) draw(thisHunt);
