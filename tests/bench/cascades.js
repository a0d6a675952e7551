// Cascades of water tanks, after Amálio et al.: each tank flows into the next, and a controller works the last.
// With `looping`, the drain flows back into the first tank.

/** @typedef {{ tanks: number, looping: boolean }} Cascade */

/** @param {number} count @param {(number: number) => string} line */
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join("\n");

/**
 * 2n + 6 ports, and one more if it loops.
 * @param {Cascade} cascade
 */
export function graphml({ tanks, looping }) {
  const edge = (/** @type {string} */ source, /** @type {string} */ target) => `<edge source="${source}" target="${target}"/>`;
  const path = (/** @type {string[]} */ ...ports) => lines(ports.length - 1, (k) => edge(ports[k - 1], ports[k]));
  const others = ["source", "level", "sensed", "command", "valve", "drain", ...(looping ? ["return"] : [])];
  return `<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="directed">
${lines(tanks, (k) => `<node id="in_${k}"/>\n<node id="out_${k}"/>`)}
${others.map((port) => `<node id="${port}"/>`).join("\n")}
${lines(tanks, (k) => path(`in_${k}`, `out_${k}`, k < tanks ? `in_${k + 1}` : "drain"))}
${path("source", `in_${tanks}`, "level", "sensed", "command", "valve", `out_${tanks}`)}
${looping ? path("drain", "return", "in_1") : ""}
</graph></graphml>`;
}

/**
 * Only the tanks, as instances of `TANK_FMU`.
 * @param {Cascade} cascade
 */
export function ssd({ tanks, looping }) {
  const connectors = '<Connectors><Connector name="in" kind="input"/><Connector name="out" kind="output"/></Connectors>';
  const connection = (/** @type {number} */ k) =>
    `<Connection startElement="t${k}" startConnector="out" endElement="t${(k % tanks) + 1}" endConnector="in"/>`;
  return `<SystemStructureDescription name="Cascade"><System name="Cascade">
<Elements>${lines(tanks, (k) => `<Component name="t${k}" source="tank.fmu">${connectors}</Component>`)}</Elements>
<Connections>${lines(looping ? tanks : tanks - 1, connection)}</Connections>
</System></SystemStructureDescription>`;
}

export const TANK_FMU = `<fmiModelDescription fmiVersion="3.0" modelName="tank">
<ModelVariables><Float64 name="in" valueReference="0" causality="input"/><Float64 name="out" valueReference="1" causality="output" initial="exact"/></ModelVariables>
<ModelStructure><Output valueReference="1" dependencies="0"/></ModelStructure>
</fmiModelDescription>`;

/**
 * Only the tanks, in INTO-SysML.
 * @param {Cascade} cascade
 */
export function xmi({ tanks, looping }) {
  const connector = (/** @type {number} */ k) =>
    `<ownedConnector xmi:id="c${k}"><end role="out" partWithPort="t${k}"/><end role="in" partWithPort="t${(k % tanks) + 1}"/></ownedConnector>`;
  return `<xmi:XMI xmlns:xmi="http://schema.omg.org/spec/XMI/2.1" xmlns:uml="http://www.eclipse.org/uml2/3.0.0/UML">
<uml:Model xmi:id="model" name="Tanks">
<packagedElement xmi:type="uml:Class" xmi:id="Tank" name="Tank">
<ownedAttribute xmi:type="uml:Port" xmi:id="in" name="in"/><ownedAttribute xmi:type="uml:Port" xmi:id="out" name="out"/>
</packagedElement>
<packagedElement xmi:type="uml:Class" xmi:id="Cascade" name="Cascade">
${lines(tanks, (k) => `<ownedAttribute xmi:id="t${k}" name="t${k}" type="Tank" aggregation="composite"/>`)}
${lines(looping ? tanks : tanks - 1, connector)}
</packagedElement>
</uml:Model>
<INTOCPS:System base_Class="Cascade"/><INTOCPS:EComponent base_Class="Tank"/>
<INTOCPS:FlowPort base_Port="in" direction="in"/><INTOCPS:FlowPort base_Port="out" direction="out" depends="in"/>
</xmi:XMI>`;
}
