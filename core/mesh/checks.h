/* What every entry to the mesh code asks of its input. */
#ifndef ECO_MESH_CHECKS_H
#define ECO_MESH_CHECKS_H

#include <ecotone/mesh.h>

eco_mesh_status eco_check_positions(eco_positions points);
eco_mesh_status eco_check_area(eco_area area);

#endif
